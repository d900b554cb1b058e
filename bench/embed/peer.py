"""The ONNX Runtime side of the benchmark: one job a line in, one result a line out."""
import os

os.environ.update(OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false", HF_HUB_DISABLE_PROGRESS_BARS="1")

import json
import sys
import time

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPO = "Xenova/all-MiniLM-L6-v2"  # the default model's weights, exported in 32-bit floats

options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
session = onnxruntime.InferenceSession(hf_hub_download(REPO, "onnx/model.onnx"), options, providers=["CPUExecutionProvider"])
tokenizer = Tokenizer.from_file(hf_hub_download(REPO, "tokenizer.json"))
tokenizer.enable_truncation(256)
tokenizer.no_padding()


def embed(texts, batch):
    ids = [tokenizer.encode(text).ids for text in texts]
    order = sorted(range(len(ids)), key=lambda i: len(ids[i]))  # the least padding
    vectors = [None] * len(ids)
    for start in range(0, len(order), batch):
        rows = order[start:start + batch]
        tokens = np.zeros((len(rows), len(ids[rows[-1]])), np.int64)
        mask = np.zeros_like(tokens)
        for r, i in enumerate(rows):
            tokens[r, :len(ids[i])], mask[r, :len(ids[i])] = ids[i], 1
        states = session.run(None, {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(tokens)})[0]
        for r, i in enumerate(rows):
            total = states[r, :len(ids[i])].sum(0)
            vectors[i] = total / np.linalg.norm(total)
    return vectors


for line in sys.stdin:
    job = json.loads(line)
    started = time.process_time()
    result = embed(job["texts"], job["batch"])
    print(json.dumps({"seconds": time.process_time() - started, "vectors": [v.tolist() for v in result]}), flush=True)
