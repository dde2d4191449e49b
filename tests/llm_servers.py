"""Language model servers on loopback: a programmable mock, and llama.cpp's server with a small model."""

import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import requests
from factories import wait_until

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHAT_MODEL_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"


def build_reply(data, verdict="covered", quote=None):
    """Return a valid reply to the user message `data`, with one verdict for all points. It quotes the whole answer."""
    point = {"quote": data["student_answer"] if quote is None else quote, "verdict": verdict}
    return json.dumps({"rationale": "A rationale.", "points": dict.fromkeys(data["key_points"], point)})


class MockLlmServer(ThreadingHTTPServer):
    """`respond` takes the parsed user message. It returns the reply's content, or an HTTP status and a body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models, self.respond = ["mock-model"], build_reply
        self.finish_reason = "stop"
        self.requests, self.headers, self.messages = [], [], []

    @property
    def answer_texts(self):
        return [message["student_answer"] for message in self.messages]


class MockHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_json(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = json.loads(request["messages"][-1]["content"])
        self.server.requests.append(request)
        self.server.headers.append(dict(self.headers))
        self.server.messages.append(message)
        result = self.server.respond(message)
        if isinstance(result, tuple):
            self.send_json(*result)
            return
        choice = {"message": {"role": "assistant", "content": result}, "finish_reason": self.server.finish_reason}
        self.send_json(200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})

    def send_json(self, status, body, headers=None):
        content = json.dumps(body).encode()
        self.send_response(status)
        defaults = {"Content-Type": "application/json", "Content-Length": len(content), "Retry-After-Ms": 1}
        for name, value in (defaults | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def run_mock_llm_server():
    with MockLlmServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def run_llama_server(directory):
    """Yield the URL of `llama-server`, from GAPDB_TEST_LLAMA_SERVER or the PATH, with `CHAT_MODEL` loaded."""
    if not (program := shutil.which(os.environ.get("GAPDB_TEST_LLAMA_SERVER", "llama-server"))):
        pytest.skip("needs llama-server (conda-forge's llama.cpp) on the PATH or in GAPDB_TEST_LLAMA_SERVER")
    write_gguf(model_path := directory / "smollm2.gguf")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    options = {"--model": model_path, "--alias": "smollm2", "--host": "127.0.0.1", "--port": port}
    options |= {"--ctx-size": 2048, "--parallel": 1, "--threads": 1}
    arguments = [program, *(str(item) for option in options.items() for item in option)]

    def is_ready():
        assert process.poll() is None, (directory / "server.log").read_text()
        try:
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok
        except requests.ConnectionError:
            return False

    with (directory / "server.log").open("w") as log, subprocess.Popen(arguments, stdout=log, stderr=log) as process:
        try:
            wait_until(is_ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            model_path.unlink()


def write_gguf(path):
    """Convert `CHAT_MODEL` to GGUF with 8-bit weights. llama.cpp's own converter needs PyTorch."""
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors import deserialize

    def read_file(name):
        return Path(hf_hub_download(CHAT_MODEL, name, revision=CHAT_MODEL_REVISION)).read_bytes()

    config, tokenizer = json.loads(read_file("config.json")), json.loads(read_file("tokenizer.json"))
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    control_tokens = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if token in control_tokens else "NORMAL"] for token in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(json.loads(read_file("tokenizer_config.json"))["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head_size = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in deserialize(read_file("model.safetensors")):
        # bfloat16 is the upper half of float32.
        values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        values = values.reshape(tensor["shape"])
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates adjacent pairs, and transformers the two halves
            values = values.reshape(-1, 2, half_head_size, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        data_type = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(values, data_type), raw_dtype=data_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
