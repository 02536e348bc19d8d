#!/usr/bin/env Rscript
# Usage: export_tables.R DIRECTORY
#
# Writes the benchmarks' tables as CSV files, with the class in the column "label". They are UCI
# Machine Learning Repository sets, as the R packages mlbench and kernlab distribute them.

export_table <- function(name, package, dataset, label, directory) {
  table <- get(data(list = dataset, package = package))
  names(table)[names(table) == label] <- "label"
  names(table) <- gsub(".", "_", names(table), fixed = TRUE)
  table[] <- lapply(table, function(column) sub("^(.*,.*)$", '"\\1"', column))
  path <- file.path(directory, paste0(name, ".csv"))
  write.csv(table, path, row.names = FALSE, quote = FALSE, na = "")
}

directory <- commandArgs(trailingOnly = TRUE)
if (length(directory) != 1) stop("usage: export_tables.R DIRECTORY")
dir.create(directory, recursive = TRUE, showWarnings = FALSE)
export_table("caravan", "kernlab", "ticdata", "CARAVAN", directory)
export_table("dna", "mlbench", "DNA", "Class", directory)
export_table("glass", "mlbench", "Glass", "Type", directory)
export_table("ionosphere", "mlbench", "Ionosphere", "Class", directory)
export_table("letter", "mlbench", "LetterRecognition", "lettr", directory)
export_table("sonar", "mlbench", "Sonar", "Class", directory)
export_table("spam", "kernlab", "spam", "type", directory)
export_table("vehicle", "mlbench", "Vehicle", "Class", directory)
export_table("votes", "mlbench", "HouseVotes84", "Class", directory)
