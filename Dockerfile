FROM python:3.14-slim-trixie AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
# PyTorch has a layer of its own, which a change to the code does not rebuild.
COPY constraints.txt ./
COPY scripts/install-torch scripts/
RUN python -m venv /opt/bayesrec && sh scripts/install-torch /opt/bayesrec/bin/pip
COPY . .
RUN /opt/bayesrec/bin/pip install --constraint constraints.txt '.[vabmf]'

FROM python:3.14-slim-trixie
ENV PATH=/opt/bayesrec/bin:$PATH BAYESREC_DATA_DIR=/data NUMBA_CACHE_DIR=/var/cache/bayesrec
RUN useradd --uid 10001 --no-log-init --create-home bayesrec \
    && install -d -o bayesrec -g bayesrec -m 700 /data /var/cache/bayesrec
COPY --from=build /opt/bayesrec /opt/bayesrec
USER 10001
WORKDIR /data
# Compile the kernels. On another kind of processor, the first start compiles them again.
RUN python -c "import app.api.application, app.jobs.run; app.api.application.create()"
VOLUME /data
EXPOSE 8000
# The start period leaves time to import a file and train a first model.
HEALTHCHECK --interval=15s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
ENTRYPOINT ["bayesrec"]
CMD ["serve", "--host", "0.0.0.0"]
