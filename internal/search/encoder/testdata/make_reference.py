"""Makes the files in this folder with Python's sentence-transformers, the reference for the encoder.

usage: pip install sentence-transformers sentencepiece protobuf && python make_reference.py

tiny/ is a BERT with random weights, small enough to commit. Each NAME.json holds the token ids
and the unit vector that the reference gives for each text. ../unigram/testdata has a small
Unigram tokenizer, and the ids that it and the multilingual model's give for harder texts.
"""
import io
import json
import string
import tempfile
from pathlib import Path

import sentencepiece
import torch
from sentence_transformers import SentenceTransformer
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from tokenizers import AddedToken, BertWordPieceTokenizer, Tokenizer, models, normalizers, pre_tokenizers, processors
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
MULTILINGUAL = "paraphrase-multilingual-MiniLM-L12-v2"
UNIGRAM_TEXTS = TEXTS + [
    "añadir una fila a la hoja de cálculo",
    "Größe der Datei ändern",
    "найти время, когда все свободны",
    "将所有通知标记为已读，然后（可选）退出。",
    "ﾌﾟﾙﾘｸｴｽﾄをマージする か\u3099",
    "\u1112\u1161\u11ab글 파일 목록",
    "ส่งอีเมล น้ำ ईमेल भेजें क\u093c",
    "a<s>b</s> <mask> c <unk><unk> ＜unk＞☄𓀀𓀁 𓀂",
    "▁ ▁▁a▁b▁ c▁",
    "ｅ\u0301 e\u0301\u0323 \u00a0\u0301 \u0301 \x01\u0301 ½ ™ ﬁle",
    "one\r\ntwo\u3000three\u200dfour\ufeff 👍🏽 👨\u200d👩\u200d👧 🇯🇵",
    "aaaaaaa lllll 1000000 .....",
    "天气" * 200,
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


def make_unigram(folder):
    """Trains a tokenizer with a few rules of normalisation, since the real ones take 300 kB."""
    rules = {"ｅ": "e", "ｕ": "u", "ﬁ": "fi", "e\u0301": "é", "e\u0301\u0323": "ẹ", "か\u3099": "が", "＜": "<", "＞": ">",
             "\u00a0": " ", "\u200d": " ", "\x01": "", "½": "1⁄2"}
    codes = lambda text: " ".join(f"{ord(c):X}" for c in text)
    trained = io.BytesIO()
    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{codes(old)}\t{codes(new)}\n" for old, new in rules.items())
        table.flush()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(UNIGRAM_TEXTS[:2] + UNIGRAM_TEXTS[12:17] + ["the file, list the files 天气 天气 aa aa aaa ll"]),
            model_writer=trained, vocab_size=150, hard_vocab_limit=False, normalization_rule_tsv=table.name, minloglevel=2)
    proto = ModelProto.FromString(trained.getvalue())
    tokenizer = Tokenizer(models.Unigram([(p.piece, p.score) for p in proto.pieces], unk_id=0))
    tokenizer.normalizer = normalizers.Precompiled(proto.normalizer_spec.precompiled_charsmap)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)])
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>", AddedToken("<mask>", lstrip=True, normalized=False)])
    folder.mkdir(exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return tokenizer


def write(path, cases):
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    path.write_text(f"[\n{lines}\n]\n")


def record_ids(path, tokenizer):
    tokenizer.enable_truncation(128)
    write(path, [{"text": text, "ids": tokenizer.encode(text).ids} for text in UNIGRAM_TEXTS])


def record(name, model, texts=TEXTS):
    cases = [{"text": text,
              "ids": model.tokenizer(text, truncation=True, max_length=model.max_seq_length)["input_ids"],
              "vector": [round(float(v), 4) for v in model.encode(text, normalize_embeddings=True)]}
             for text in texts]
    write(HERE / f"{name}.json", cases)


def main():
    tiny = SentenceTransformer(str(make_tiny()), device="cpu")
    record("tiny", tiny)
    tiny[1] = type(tiny[1])(20, pooling_mode="cls")
    record("tiny-cls", tiny)
    record("all-MiniLM-L6-v2", SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"))
    record(MULTILINGUAL, SentenceTransformer("sentence-transformers/" + MULTILINGUAL, device="cpu"), UNIGRAM_TEXTS[11:16])
    folder = HERE.parent / "unigram" / "testdata"
    record_ids(folder / "ids.json", make_unigram(folder))
    record_ids(folder / f"{MULTILINGUAL}.json", Tokenizer.from_pretrained("sentence-transformers/" + MULTILINGUAL))


if __name__ == "__main__":
    main()
