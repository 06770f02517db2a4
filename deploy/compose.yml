# From the clone: docker compose --file deploy/compose.yml up --detach. See docs/install.md.
name: watchword
services:
  watchword:
    build: ..
    image: watchword
    restart: unless-stopped
    stop_grace_period: 40s
    ports: ["8420:8420"]
    environment:
      TZ: ${TZ:-UTC}
    volumes: ["watchword:/var/lib/watchword"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
volumes:
  watchword:
    name: watchword
