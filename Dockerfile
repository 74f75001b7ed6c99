FROM golang:1.26-trixie AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/ ./cmd/...

# Add your project's toolchain in an image of your own, FROM this one.
FROM debian:trixie-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git make openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --home-dir /home/tenon tenon \
 && install -d -m 1777 /home/tenon /work
COPY deploy/gitconfig /etc/gitconfig
COPY --from=build /out/ /usr/local/bin/
# Any user can write the home. Landlock needs no user namespaces.
ENV HOME=/home/tenon TENON_SANDBOX_BACKEND=landlock
USER 10001
WORKDIR /work
ENTRYPOINT ["tini", "--", "tenon"]
