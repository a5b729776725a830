"""What `--encoder` adds to the checks: the meaning of a text, from a sentence encoder."""

from copylab.checks.encoder.embeddings import Encoder
from copylab.checks.encoder.loading import LIBRARIES, identity, use_threads
from copylab.checks.encoder.meaning import Meaning
from copylab.checks.encoder.score import adequacy

__all__ = ["LIBRARIES", "Encoder", "Meaning", "adequacy", "identity", "use_threads"]
