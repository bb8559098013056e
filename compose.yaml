# Needs Docker Compose 2.24 or later. Settings go in a file .env beside this one.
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
      # To take mail, set TIERHOOK_MAIL_PORT=2525 and publish it:
      # - "${TIERHOOK_HOST:+${TIERHOOK_HOST}:}2525:2525"
    env_file:
      - path: .env
        required: false
    environment:
      PORT: "3000"
      # A published port does not reach the container's own loopback.
      TIERHOOK_HOST: ""
      TIERHOOK_DATA_DIR: /data
      TIERHOOK_BACKUP_DIR: /backups
      # The zone of quiet hours, schedules and the times in messages, such as Europe/Berlin.
      TZ: ${TZ:-UTC}
    volumes:
      - data:/data
      # TIERHOOK_BACKUP_DIR names a folder of this machine, best on another disk. User 1000 must be able to write to it.
      - ${TIERHOOK_BACKUP_DIR:-backups}:/backups

volumes:
  data:
  backups:
