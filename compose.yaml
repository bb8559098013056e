services:
  tierhook:
    build: .
    init: true
    restart: unless-stopped
    # Ten seconds for what is in flight, then the database's own shutdown.
    stop_grace_period: 30s
    ports:
      # TIERHOOK_HOST says which of this machine's addresses get the port.
      - "${TIERHOOK_HOST:+${TIERHOOK_HOST}:}3000:3000"
    env_file:
      - path: .env
        required: false
    environment:
      PORT: "3000"
      # A published port does not reach the container's own loopback.
      TIERHOOK_HOST: ""
      TIERHOOK_DATA_DIR: /data
    volumes:
      - data:/data

volumes:
  data:
