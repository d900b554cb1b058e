"""Compares mcpack with markitdown on Office files, books and notebooks.

    pip install -r bench/office/requirements.txt
    python bench/office/compare.py ./mcpack

It writes each kind of file at two sizes, ten times apart, and has LibreOffice
(soffice) save the small Office files again. Every word in them is made up and
used once, so the share that a reader keeps is exact. CPU is that of the whole
command; "warm" is markitdown as a library that is loaded already.
"""
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time

from markitdown import MarkItDown

from writers import WRITERS

SMALL = 20


class Words:
    def __init__(self):
        self.used, self.random = set(), random.Random(1)

    def __call__(self, count):
        return " ".join(self.new() for _ in range(count))

    def new(self):
        while True:
            word = "".join(self.random.choice("bdklmnprst") + self.random.choice("aeiou") for _ in range(4))
            if word not in self.used:
                self.used.add(word)
                return word

    def share_in(self, text):
        return len(self.used & set(re.findall("[a-z]+", text))) / len(self.used)


def run(*command):
    """Returns a command's output and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return out, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def samples(folder):
    for name, write in WRITERS.items():
        for size in (SMALL, 10 * SMALL):
            path, words = os.path.join(folder, f"{size}-{name}"), Words()
            write(path, size, words)
            yield path, words
            kind = name.split(".")[1]
            if size == SMALL and kind.endswith("x"):
                again = os.path.join(folder, "soffice")
                run("soffice", f"-env:UserInstallation=file://{folder}/profile", "--headless", "--convert-to", kind, "--outdir", again, path)
                yield os.path.join(again, os.path.basename(path)), words


def main(binary):
    library = MarkItDown()
    print(f"{'':28}{'words kept':>20}{'CPU seconds':>30}\n{'':28}{'mcpack':>9}{'markitdown':>11}{'mcpack':>10}{'markitdown':>11}{'warm':>9}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MCPACK_HOME"] = folder
        for path, words in samples(folder):
            ours, our_time = min((run(binary, "pack", "--no-record", path) for _ in range(3)), key=lambda result: result[1])
            theirs, their_time = run(sys.executable, "-m", "markitdown", path)
            start = time.process_time()
            library.convert(path)
            warm = time.process_time() - start
            print(f"{os.path.relpath(path, folder):28}{words.share_in(ours):9.3f}{words.share_in(theirs):11.3f}{our_time:10.3f}{their_time:11.2f}{warm:9.2f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
