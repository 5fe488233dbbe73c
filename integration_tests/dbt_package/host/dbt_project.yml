# A studio's own project, whose names clash with the package's wherever they can.
name: studio
profile: studio

flags:
  send_anonymous_usage_stats: false
