# UNTESTED: this image has never been built. The conda package that it installs has been. See docs/install.md.
FROM mambaorg/micromamba:2-debian12-slim AS build
USER root
WORKDIR /source
COPY . .
RUN ./run package conda
RUN micromamba create --yes --prefix /opt/watchword --channel ./build/conda --channel conda-forge watchword \
  && rm -rf /opt/watchword/include \
  && find /opt/watchword -name '*.a' -delete

FROM debian:12-slim
RUN useradd --uid 10001 --user-group --home-dir /var/lib/watchword --shell /usr/sbin/nologin watchword \
  && install -d -o watchword -g watchword /var/lib/watchword
# A conda environment works only at the path that it was made for.
COPY --from=build /opt/watchword /opt/watchword
ENV PATH=/opt/watchword/bin:$PATH
USER 10001
# It holds watchword.yml, if there is one, the data folder and the downloaded models.
WORKDIR /var/lib/watchword
VOLUME /var/lib/watchword
EXPOSE 8420
ENTRYPOINT ["watchword"]
CMD ["serve", "--listen", "0.0.0.0:8420"]
