"""MARS: basis terms, the forward and backward kernels, tuning and MARSBC."""
