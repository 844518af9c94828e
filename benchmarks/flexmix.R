# Times stepFlexmix on the file that flexmix.py writes. Prints the seconds, then the labels at the
# true number of clusters.
suppressMessages(library(flexmix))
arguments <- commandArgs(trailingOnly = TRUE)
areas <- read.csv(arguments[1])
predictors <- grep("^x", names(areas), value = TRUE)
models <- lapply(c("y0", "y1"), function(y) FLXMRglm(reformulate(predictors, y)))
fit <- function(k, nrep) stepFlexmix(~1, data = areas, model = models, k = k, nrep = nrep, verbose = FALSE)
set.seed(1)
invisible(fit(2, 1))  # R compiles and looks up methods on the first call
start <- Sys.time()
found <- fit(2:5, 3)
cat(as.numeric(Sys.time() - start, units = "secs"), clusters(getModel(found, arguments[2])))
