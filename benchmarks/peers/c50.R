# Fits C5.0 three times to a CSV file whose last column is the class.
# Prints the median seconds spent in its C core, which leaves out R's own work, then the model's size.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[2], stringsAsFactors = TRUE, na.strings = "")
seconds <- c()
timed <- function(...) {
  given <- list(...)
  seconds <<- c(seconds, system.time(result <- do.call(base::.C, given))[["elapsed"]])
  result
}
fit <- C50:::C5.0.default
environment(fit) <- list2env(list(.C = timed), parent = asNamespace("C50"))
for (turn in 1:3) model <- fit(table[-ncol(table)], factor(table[[ncol(table)]]), rules = arguments[1] == "rules")
cat(median(seconds), model$size, "\n")
