# The pipeline's image: the `admob` command. Its build context is the project's top folder.
# Any Debian image with Python 3.11 to 3.13 and its venv module will do.
ARG BASE_IMAGE=python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS build
# A mounted CA bundle, for a network that inspects TLS.
ARG PIP_CERT
WORKDIR /src
# Dependencies first, so that a change to the pipeline reuses this layer. pip itself stays out of the environment.
COPY requirements/pipeline.txt ./
RUN python3 -m venv /opt/installer \
    && python3 -m venv --without-pip /opt/pipeline \
    && /opt/installer/bin/pip --python /opt/pipeline/bin/python install \
        --no-cache-dir --no-deps --only-binary :all: --requirement pipeline.txt
COPY pyproject.toml README.md LICENSE manifest.yaml ./
COPY source_admob source_admob
COPY admob_sandbox admob_sandbox
COPY admob_pipeline admob_pipeline
RUN /opt/installer/bin/pip wheel --no-cache-dir --no-deps --wheel-dir dist . \
    && /opt/installer/bin/pip --python /opt/pipeline/bin/python install --no-index --no-deps dist/*.whl \
    && /opt/installer/bin/pip --python /opt/pipeline/bin/python check \
    && rm /opt/pipeline/bin/tap-admob

FROM ${BASE_IMAGE}
# A new volume takes its owner from the folder that it is mounted on, so /data is the user's.
RUN groupadd --gid 1000 admob \
    && useradd --uid 1000 --gid 1000 --no-create-home --home-dir /data admob \
    && install --directory --owner admob --group admob /data
COPY --from=build /opt/pipeline /opt/pipeline
COPY deploy/serve_dashboard.py /opt/serve_dashboard.py
ENV PATH=/opt/pipeline/bin:$PATH
USER 1000:1000
WORKDIR /data
ENTRYPOINT ["admob"]
