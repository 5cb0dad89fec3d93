"""A real Ollama on a free loopback port, with a models folder of its own.

with running_ollama() as (url, name):
    settings = ModelSettings(id=name, server=url)
"""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "smollm2"
# Ollama does not read a checkpoint's own chat template, so this repeats SmolLM2's. Like the
# templates in Ollama's library, it leaves a begun reply open.
TEMPLATE = (
    '{{ range .Messages }}{{ if eq .Role "assistant" }}{{ .Content }}{{ else }}'
    "<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    '{{ if eq .Role "user" }}<|im_start|>assistant\n{{ end }}{{ end }}'
)


def smollm_folder():
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(SMOLLM, allow_patterns=["*.json", "merges.txt", "*.safetensors"]))


@contextmanager
def running_ollama(context=2048, repeat_penalty=1.0):
    """Serve SmolLM2-135M-Instruct, and give the URL and the model's name. Skips without Ollama."""
    if not shutil.which("ollama"):
        import pytest

        pytest.skip("needs `ollama` on PATH: micromamba create -p DIR -c conda-forge ollama")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = probe.getsockname()
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        environment = {
            **os.environ,
            "HOME": temporary,
            "OLLAMA_HOST": "{}:{}".format(*address),
            "OLLAMA_MODELS": str(home / "models"),
            "OLLAMA_CONTEXT_LENGTH": str(context),
            "OLLAMA_NO_CLOUD": "1",
        }
        shutil.copytree(smollm_folder(), home / "checkpoint")  # Ollama refuses symbolic links.
        (home / "Modelfile").write_text(
            f'FROM ./checkpoint\nTEMPLATE """{TEMPLATE}"""\n'
            f"PARAMETER repeat_penalty {repeat_penalty}\n"
        )
        with (home / "log").open("w") as log:
            server = subprocess.Popen(["ollama", "serve"], env=environment, stdout=log, stderr=log)
        try:
            _wait_for(address, server, home / "log")
            created = subprocess.run(
                ["ollama", "create", NAME],
                cwd=home,
                env=environment,
                capture_output=True,
                text=True,
            )
            assert created.returncode == 0, created.stderr
            yield f"http://{environment['OLLAMA_HOST']}/v1", NAME
        finally:
            server.terminate()
            server.wait()


def _wait_for(address, server, log):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError(f"Ollama did not start:\n{log.read_text()}")
