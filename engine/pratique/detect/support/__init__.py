"""Whether passages support an answer, judged by its words and figures."""
