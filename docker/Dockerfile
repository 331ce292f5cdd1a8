# From the top of the checkout: docker build -f docker/Dockerfile -t fanecu .
# BASE is a Debian image, from 12 on.
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
WORKDIR /source
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages build deb
COPY . .
RUN cmake -S . -B /build -DCMAKE_BUILD_TYPE=Release && \
    cmake --build /build --parallel "$(nproc)" --target package && \
    mv /build/fanecu_*.deb /fanecu.deb

FROM $BASE
COPY --from=build /fanecu.deb /tmp/
RUN apt-get update -qq && \
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends /tmp/fanecu.deb && \
    apt-get clean && rm -rf /tmp/fanecu.deb /var/lib/apt/lists/* && \
    groupadd --gid 10001 fanecu && useradd --uid 10001 --gid 10001 --no-log-init fanecu && \
    install -d -o fanecu -g fanecu /data && \
    ln -s /usr/share/fanecu/examples /data/examples
USER 10001:10001
WORKDIR /data
ENTRYPOINT ["fanecu"]
CMD ["demo"]
