# Both stages only call ./course, on x86_64 or aarch64. docs/installing.md has the `docker run` lines.
#   docker build -t npulab .                    no board
#   docker build -t npulab-npu --target npu .   on Ascend's CANN image (910b is Atlas A2; a3 for A3)
ARG CANN_IMAGE=quay.io/ascend/cann:9.1.0-910b-ubuntu22.04-py3.12

FROM ${CANN_IMAGE} AS npu
ARG PIP_INDEX_URL
ARG NPULAB_TORCH_INDEX
ARG NPULAB_ASCEND_INDEX
# The image's Python 3.12 is the host. Ubuntu's 3.10 runs the engine.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends python3.10 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --non-unique --uid 1000 learner \
    && ln -s /home/learner/npulab/course /usr/local/bin/npulab \
    && ln -s /home/learner/npulab/.venv/bin/jupyterhub-singleuser /usr/local/bin/
USER 1000
COPY --chown=1000 . /home/learner/npulab
WORKDIR /home/learner/npulab
ENV HOME=/home/learner
RUN PIP_NO_CACHE_DIR=1 ./course setup --hub && mkdir workspace
EXPOSE 8888
# Jupyter makes a new token at each start, and prints it.
CMD ["./course", "lab", "--ip=0.0.0.0", "--no-browser"]

FROM python:3.11-slim-bookworm AS cpu
ARG PIP_INDEX_URL
ARG NPULAB_TORCH_INDEX
RUN useradd --create-home --uid 1000 learner \
    && ln -s /home/learner/npulab/course /usr/local/bin/npulab \
    && ln -s /home/learner/npulab/.venv/bin/jupyterhub-singleuser /usr/local/bin/
USER 1000
COPY --chown=1000 . /home/learner/npulab
WORKDIR /home/learner/npulab
ENV HOME=/home/learner
RUN PIP_NO_CACHE_DIR=1 ./course setup --hub && mkdir workspace
EXPOSE 8888
CMD ["./course", "lab", "--ip=0.0.0.0", "--no-browser"]
