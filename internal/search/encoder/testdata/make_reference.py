"""Makes the files in this folder with Python's sentence-transformers, the reference for the encoder.

usage: pip install sentence-transformers && python make_reference.py

tiny/ is a BERT with random weights, small enough to commit. Each NAME.json holds the token ids
and the unit vector that the reference gives for each text.
"""
import json
import string
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from tokenizers import BertWordPieceTokenizer
from transformers import BertConfig, BertModel

HERE = Path(__file__).parent
TEXTS = [
    "who last touched this line",
    "Crème brûlée, naïve café in İstanbul",
    "検索ツール 天气怎么样 날씨",
    "",
    "list_pull_requests: List PRs (state=open|closed), e.g. $5 + 10% <ok>",
    "STRAßE Ångström e\u0301cole ΟΔΟΣ Привет, мир",
    "مرحبا بالعالم नमस्ते สวัสดี",
    "emoji 🛡️ and 🎯, “quotes” — dashes… ﬁ ｆｕｌｌ",
    " tabs\tand\nlines\u00a0and\u200bzero\u00adwidth\x00\x0b\x85\ufffd\u2028end ",
    "a [SEP] b[MASK]c [sep]",
    "x" * 100 + " " + "y" * 101 + " end",
    "Read the file, then write it back unchanged. " * 70,
]


def make_tiny():
    folder = HERE / "tiny"
    (folder / "1_Pooling").mkdir(parents=True, exist_ok=True)
    letters = string.ascii_lowercase + string.digits + "ßοδσривет"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *("##" + c for c in letters), *",.:_天気",
              "the", "file", "line", "list", "touch", "##ed", "##ing", "cafe"]
    BertWordPieceTokenizer({t: i for i, t in enumerate(tokens)}).save(str(folder / "tokenizer.json"), pretty=False)
    torch.manual_seed(0)
    # No size is a multiple of a kernel's tile, and every parameter is far from its default.
    model = BertModel(BertConfig(vocab_size=len(tokens), hidden_size=20, intermediate_size=31, num_attention_heads=2,
                                 num_hidden_layers=2, max_position_embeddings=64), add_pooling_layer=False)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    model.save_pretrained(folder)
    modules = [("", "Transformer"), ("1_Pooling", "Pooling")]
    for name, value in {
        "modules.json": [{"idx": i, "name": str(i), "path": path, "type": "sentence_transformers.models." + kind}
                         for i, (path, kind) in enumerate(modules)],
        "1_Pooling/config.json": {"word_embedding_dimension": 20, "pooling_mode_mean_tokens": True},
        "sentence_bert_config.json": {"max_seq_length": 48, "do_lower_case": False},
    }.items():
        (folder / name).write_text(json.dumps(value) + "\n")
    return folder


def record(name, model):
    cases = [{"text": text,
              "ids": model.tokenizer(text, truncation=True, max_length=model.max_seq_length)["input_ids"],
              "vector": [round(float(v), 4) for v in model.encode(text, normalize_embeddings=True)]}
             for text in TEXTS]
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    (HERE / f"{name}.json").write_text(f"[\n{lines}\n]\n")


def main():
    tiny = SentenceTransformer(str(make_tiny()), device="cpu")
    record("tiny", tiny)
    tiny[1] = type(tiny[1])(20, pooling_mode="cls")
    record("tiny-cls", tiny)
    record("all-MiniLM-L6-v2", SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"))


if __name__ == "__main__":
    main()
