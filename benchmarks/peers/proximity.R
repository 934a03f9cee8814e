# Times one method on a CSV file three times. Prints the median seconds, then the answer as numbers.
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[2], stringsAsFactors = TRUE)
run <- switch(arguments[1],
  gower = function() cluster::daisy(table, metric = "gower"),
  diana = function() cluster::diana(table, keep.diss = FALSE, keep.data = FALSE),
  dbscan = function() dbscan::dbscan(as.matrix(table), eps = 2, minPts = 10)
)
seconds <- numeric(3)
for (turn in 1:3) seconds[turn] <- system.time(result <- run())[["elapsed"]]
answer <- switch(arguments[1],
  gower = result[seq_len(nrow(table) - 1)],
  diana = sort(result$height),
  dbscan = result$cluster
)
cat(sprintf("%.17g", c(median(seconds), answer)), sep = "\n")
