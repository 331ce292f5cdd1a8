# docker compose -f docker/compose.yaml up         a living car
# docker compose -f docker/compose.yaml up node    the node alone, for frames of your own
# Either has its bus (slcan) on port 29536 and its panel on port 8080. Neither port has a login, so
# they are published on loopback only.
name: fanecu

x-fanecu: &fanecu
  build:
    context: ..
    dockerfile: docker/Dockerfile
  image: fanecu
  pull_policy: build
  ports:
    - 127.0.0.1:29536:29536
    - 127.0.0.1:8080:8080
  read_only: true
  cap_drop: [ALL]

services:
  demo:
    <<: *fanecu
    command: demo --loop --on tcp:0.0.0.0:29536 --http 0.0.0.0:8080

  node:
    <<: *fanecu
    profiles: [node]
    command: run tcp:0.0.0.0:29536 --http 0.0.0.0:8080 --nvm /data/faults.nvm
    volumes:
      - faults:/data

volumes:
  faults:
