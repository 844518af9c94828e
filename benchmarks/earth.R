# Times earth on the files that earth.py writes. Prints seconds per fit and test RMSE.
suppressMessages(library(earth))
arguments <- commandArgs(trailingOnly = TRUE)
train <- as.matrix(read.csv(arguments[1]))
test <- as.matrix(read.csv(arguments[2]))
predictors <- setdiff(colnames(test), "y")
x <- train[, predictors]
y <- train[, "y"]
weights <- if ("w" %in% colnames(train)) train[, "w"]
fit <- function() earth(x, y, weights = weights, degree = 2, nk = as.integer(arguments[3]) + 1)
seconds <- numeric(0)
while (sum(seconds) < 0.5) {
  start <- Sys.time()
  model <- fit()
  seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
cat(median(seconds), sqrt(mean((predict(model, test[, predictors]) - test[, "y"])^2)))
