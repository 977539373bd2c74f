display_information:
  name: Parley
  description: Answers suppliers' routine questions, and files the rest for approval.
features:
  bot_user:
    display_name: desk
    always_online: true
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot:
      - chat:write
      - files:read
      - users:read
      - channels:history
      - groups:history
      - im:history
      - mpim:history
      - channels:read
      - groups:read
      - im:read
      - mpim:read
settings:
  socket_mode_enabled: true
  token_rotation_enabled: false
  org_deploy_enabled: false
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - channel_shared
      - channel_unshared
      - channel_id_changed
      - member_joined_channel
      - member_left_channel
      - user_change
