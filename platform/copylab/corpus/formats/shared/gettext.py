"""Recognising gettext's PO files, whose lines would otherwise be taken as segments."""

import re

from copylab.corpus.files import InputFile, decompressed
from copylab.corpus.formats import po_refusal

_HEAD_BYTES = 65_536
# Comments and blank lines, then the first message with its translation.
_START = re.compile(
    rb'(?:\xef\xbb\xbf)?(?:#.*\n|\r?\n)*+(?:(?:msgctxt |msgid |msgid_plural |)".*\n)++msgstr[ \[]'
)


def refuse_po(file: InputFile) -> None:
    with decompressed(file) as stream:
        if _START.match(stream.read(_HEAD_BYTES)):
            raise po_refusal(file.path)
