"""Text as arrays of words, which the detectors share."""
