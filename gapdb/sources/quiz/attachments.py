"""Recognises an answer whose content is in a file that the export does not hold."""

import re

MOODLE_ATTACHMENTS = re.compile(r"(?:^|\n)[^:\n]{1,30}:\s[^\n]*\S\.\w{1,5} \(\d[\d.,]*\s?[^\W\d]{1,6}\)$")
"""`Attachments: essay.pdf (46 bytes)` as the last line, in any language."""
FILE_REFERENCE = re.compile(
    r"\[image: [^\]]*\]"
    r"|(?:\[[^\]]*\] \()?https?://\S{0,200}(?:drive\.google\.com|sharepoint\.com|/files/\d+|pluginfile\.php)\S*"
    r"|^(?:[^\s/]+ ){0,5}[^\s/]+\.(?:pdf|docx?|odt|rtf|txt|pages|pptx?|xlsx?|png|jpe?g|heic|gif|zip|mp[34]|m4a|mov)$",
    re.IGNORECASE,
)
POINTER_TO_FILE = re.compile(r"\b(?:attach|upload|enclos|see\b)", re.IGNORECASE)
MIN_STANDALONE_WORDS = 4
MAX_POINTER_WORDS = 15


def is_attachment_only(text: str) -> bool:
    """Return whether `text` names a file, and has besides only a few words or a pointer such as `see attached`."""
    remainder = FILE_REFERENCE.sub("", MOODLE_ATTACHMENTS.sub("", text))
    if remainder == text:
        return False
    word_count = len(re.findall(r"\w+", remainder))
    return word_count < MIN_STANDALONE_WORDS or (
        word_count <= MAX_POINTER_WORDS and bool(POINTER_TO_FILE.search(remainder))
    )
