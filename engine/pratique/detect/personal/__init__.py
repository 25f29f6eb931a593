"""Personal data: finding it, saying where it came from, masking it and making stand-ins for it."""

from pratique.detect.personal.finding import Finding
from pratique.detect.personal.kinds import KINDS
from pratique.detect.personal.masking import mask
from pratique.detect.personal.origin import Sources
from pratique.detect.personal.scanner import Scanner, synthesize
from pratique.detect.personal.search import Match
from pratique.detect.personal.stream import Settled, StreamScan

__all__ = ["KINDS", "Finding", "Match", "Scanner", "Settled", "Sources", "StreamScan", "mask", "synthesize"]
