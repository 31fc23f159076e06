# The gateway and the orchestrator. The first two stages are the worker's, so the builds share them.
ARG BASE_IMAGE=python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS python
RUN python3 -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)"

FROM python AS installer
ARG EXTRA_CA PIP_INDEX_URL
COPY images/installer.lock images/with-index.sh /build/
RUN python3 -m venv /build/uv \
    && sh /build/with-index.sh /build/uv/bin/pip install --quiet --require-hashes -r /build/installer.lock

FROM installer AS dependencies
ARG EXTRA_CA PIP_INDEX_URL
COPY pyproject.toml requirements.lock /build/
# As a constraint the lock still pins versions and hashes, but leaves the development tools out.
RUN /build/uv/bin/uv venv --quiet --python python3 /opt/venv \
    && sh /build/with-index.sh /build/uv/bin/uv pip install --python /opt/venv \
        --constraints /build/requirements.lock --requirements /build/pyproject.toml

FROM python AS sources
COPY . /opt/wirearena
# The metadata gives `arena --version` its answer, without a build backend or a network.
RUN cd /opt/wirearena && mkdir orchestrator/wirearena.dist-info \
    && sed -n 's/^version = "\(.*\)"/Metadata-Version: 2.1\nName: wirearena\nVersion: \1/p' pyproject.toml \
        > orchestrator/wirearena.dist-info/METADATA \
    && chmod -R a+rX . && python3 -m compileall -q --invalidation-mode checked-hash gateway orchestrator workers/*/*.py workers/*/host workers/*/supervisor workers/*/container

FROM python
USER 65534:65534
ENV PYTHONPATH=/opt/wirearena/gateway:/opt/wirearena/workers:/opt/wirearena/orchestrator PATH=/opt/venv/bin:$PATH
CMD ["python", "-m", "arena.cli.containers.gateway_service"]
COPY --from=dependencies /opt/venv /opt/venv
COPY --from=sources /opt/wirearena /opt/wirearena
