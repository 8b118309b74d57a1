"""An embedding model in ONNX format, from Hugging Face or a folder, run on the CPU."""

import hashlib
import json
import os
import re
from functools import partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
POOLING = "1_Pooling/config.json"
MAX_TOKENS = 256
# Vocabularies that cover many languages have 100,000 entries and more.
ONE_LANGUAGE = 64_000
_WORD = re.compile(r"[^\W\d_]+")


class LocalModel:
    def __init__(self, source: str, download: bool) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        weights, tokenizer_file, pooling = _files(source, download)
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        self.session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self.inputs = [each.name for each in self.session.get_inputs()]
        self.first_token = bool(pooling and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token"))
        # The E5 family is trained with a word before each text.
        self.prefixed = "e5" in re.split(r"[-_]", Path(source).name.lower())
        with weights.open("rb") as file:
            self.identity = (
                f"{hashlib.file_digest(file, 'sha256').hexdigest()} {self.first_token} {self.prefixed}"
            )

    def embed(self, text: str, role: str) -> bytes:
        # One text at a time: padding wastes work, and with quantized weights a batch changes the result.
        ids = np.array([self.tokenizer.encode(f"{role}: {text}" if self.prefixed else text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = np.atleast_2d(self.session.run(None, {name: given[name] for name in self.inputs})[0][0])
        vector = tokens[0] if self.first_token else tokens.mean(axis=0)
        return (vector / np.linalg.norm(vector)).astype(np.float32).tobytes()

    def familiar(self, text: str) -> float:
        """The share of the words that are in Latin letters and that the vocabulary has whole."""
        words = _WORD.findall(text)[:100]
        whole = [
            word for word in words if len(self.tokenizer.encode(word, add_special_tokens=False).ids) == 1
        ]
        return sum(map(str.isascii, whole)) / max(len(words), 1)


_loaded: dict[str, LocalModel] = {}


def load(source: str, download: bool) -> tuple[str, bool]:
    """What identifies the model's vectors, and whether it knows only English."""
    if source not in _loaded:
        _loaded[source] = LocalModel(source, download)
    model = _loaded[source]
    english = model.familiar("Several employees requested additional information yesterday") == 1
    return model.identity, english and model.tokenizer.get_vocab_size() < ONE_LANGUAGE


def embed(source: str, texts: list[str], role: str) -> list[bytes]:
    if source not in _loaded:
        load(source, download=False)
    return [_loaded[source].embed(text, role) for text in texts]


def familiar(source: str, text: str) -> float:
    return _loaded[source].familiar(text)


def _files(source: str, download: bool) -> tuple[Path, Path, Path | None]:
    # What is on disk comes first, so that a start needs no network and the model never changes unasked.
    for online in (False, True) if download else (False,):
        find = partial(_find, source, online=online)
        if weights := next(filter(None, map(find, WEIGHTS)), None):
            # The tokenizer is fetched last: once it is there, so is the rest.
            pooling, tokenizer = find(POOLING), find("tokenizer.json")
            if tokenizer:
                return weights, tokenizer, pooling
    raise FileNotFoundError(f'"{source}" cannot be downloaded, or lacks onnx/model.onnx or tokenizer.json.')


def _find(source: str, name: str, online: bool) -> Path | None:
    if Path(source).is_dir():
        return path if (path := Path(source, name)).is_file() else None
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(source, name, local_files_only=not online))
    except errors.EntryNotFoundError:
        return None
