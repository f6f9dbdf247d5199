"""Running, judging and explaining an answer. Start reading at `exercises`."""
