"""Build gapdb/nlp/wordnet.tsv.gz from the WordNet 3.0 database files.

    apt-get install wordnet-base
    python scripts/build_wordnet.py /usr/share/wordnet

The table has one line per single word, with the columns that `gapdb.nlp.wordnet.Entry` names.
The input format is that of the wndb(5) manual page.
"""

import gzip
import re
import sys
from collections import defaultdict
from pathlib import Path

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSE_POINTERS = {"@": "broader", "@i": "broader", ">": "causes", "*": "entails", "&": "similar"}
WORD_POINTERS = {"+": "derived", "\\": "derived", "<": "derived", "!": "antonyms"}
COLUMNS = ("senses", "broader", "causes", "entails", "similar", "derived", "antonyms")
OUTPUT_DIRECTORY = Path(__file__).parent.parent / "gapdb" / "nlp"


def build_table(wordnet_directory: Path) -> None:
    words: dict[str, list[str]] = {}
    pointers: dict[str, list[list[str]]] = {}
    for part_of_speech, name in FILES.items():
        lines = (wordnet_directory / f"data.{name}").read_text("ascii").splitlines()
        notice = [line.strip().partition(" ")[2] for line in lines if line.startswith("  ")]
        for line in lines[len(notice) :]:
            offset, _, _, count, *fields = line.partition(" | ")[0].split()
            end = 2 * int(count, 16)
            words[part_of_speech + offset] = [re.sub(r"\(\w+\)$", "", word).lower() for word in fields[:end:2]]
            pointers[part_of_speech + offset] = [
                fields[end + 1 + 4 * index : end + 5 + 4 * index] for index in range(int(fields[end]))
            ]

    sense_ids = {sense: f"{index:x}" for index, sense in enumerate(words)}
    table: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for sense, members in words.items():
        for word in members:
            table[word]["senses"].add(sense_ids[sense])
        for symbol, offset, part_of_speech, ends in pointers[sense]:
            target_sense = part_of_speech.replace("s", "a") + offset
            if symbol in SENSE_POINTERS:
                for word in members:
                    table[word][SENSE_POINTERS[symbol]].add(sense_ids[target_sense])
            elif symbol in WORD_POINTERS and ends != "0000":
                target = words[target_sense][int(ends[2:], 16) - 1]
                if "_" not in target:
                    table[members[int(ends[:2], 16) - 1]][WORD_POINTERS[symbol]].add(target)

    rows = (
        "\t".join([word, *(" ".join(sorted(table[word][column])) for column in COLUMNS)])
        for word in sorted(table)
        if "_" not in word
    )
    (OUTPUT_DIRECTORY / "wordnet.tsv.gz").write_bytes(gzip.compress("\n".join(rows).encode(), mtime=0))
    (OUTPUT_DIRECTORY / "wordnet-licence.txt").write_text("\n".join(notice) + "\n")


if __name__ == "__main__":
    build_table(Path(sys.argv[1]))
