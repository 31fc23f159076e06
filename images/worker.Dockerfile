# One framework's worker: docker build -f images/worker.Dockerfile --build-arg FRAMEWORK=smolagents .
ARG BASE_IMAGE=python:3.11-slim-bookworm

FROM ${BASE_IMAGE} AS python
# The official image ships without bytecode, and a read-only container cannot cache any.
RUN python3 -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)"

# Only this stage and those made from it see the index and the certificate. None of them is shipped.
FROM python AS installer
ARG EXTRA_CA PIP_INDEX_URL
COPY images/installer.lock images/with-index.sh /build/
RUN python3 -m venv /build/uv \
    && sh /build/with-index.sh /build/uv/bin/pip install --quiet --require-hashes -r /build/installer.lock

FROM python AS sources
ARG FRAMEWORK
COPY workers/arena_worker /opt/wirearena/arena_worker
# Dropping the other frameworks keeps a change to one of them from changing this image.
RUN cd /opt/wirearena && printf %s "${FRAMEWORK:?}" > name && test -d "arena_worker/frameworks/$FRAMEWORK" \
    && python3 -Bc "import shutil; from arena_worker.container.fingerprint import FRAMEWORKS, borrowed_folders; \
own = FRAMEWORKS / '$FRAMEWORK'; kept = {own, *borrowed_folders(own)}; \
[shutil.rmtree(folder) for folder in FRAMEWORKS.glob('*/') if folder not in kept]" \
    && mkdir /lock && touch /lock/requirements.lock \
    && find "arena_worker/frameworks/$FRAMEWORK" -maxdepth 1 -name requirements.lock -exec cp {} /lock \; \
    && chmod -R a+rX . && { python3 -m compileall -qq --invalidation-mode checked-hash . || true; }

FROM installer AS framework
ARG EXTRA_CA PIP_INDEX_URL
COPY --from=sources /lock/requirements.lock /build/
RUN /build/uv/bin/uv venv --quiet --python python3 /opt/framework \
    && sh /build/with-index.sh /build/uv/bin/uv pip sync --python /opt/framework \
        --require-hashes --allow-empty-requirements /build/requirements.lock

FROM installer AS supervisor
ARG EXTRA_CA PIP_INDEX_URL
COPY requirements.lock /build/
RUN /build/uv/bin/uv venv --quiet --python python3 /opt/supervisor \
    && sh /build/with-index.sh /build/uv/bin/uv pip install --python /opt/supervisor \
        --constraints /build/requirements.lock redis psutil

# What every framework shares comes first, and what changes most often last.
FROM python
USER 65534:65534
ENV PYTHONPATH=/opt/wirearena
CMD ["/opt/supervisor/bin/python", "-m", "arena_worker.container.main"]
COPY --from=supervisor /opt/supervisor /opt/supervisor
COPY --from=framework /opt/framework /opt/framework
COPY --from=sources /opt/wirearena /opt/wirearena
