# PyPI's torch carries its own CUDA libraries, so this image uses a GPU under `--gpus all`.
FROM python:3.11-slim-bookworm

# torch.compile needs a compiler at run time.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/anes
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY anes_platform anes_platform
COPY dbt_project dbt_project
RUN pip install --no-cache-dir --constraint constraints.txt ".[workers]" \
    && useradd --create-home --uid 1000 anes \
    && install -d -o anes -g anes /study /models

ENV HF_HOME=/models \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 1000
WORKDIR /study
VOLUME ["/study", "/models"]
EXPOSE 3000

ENTRYPOINT ["anes"]
CMD ["demo", "/study"]
