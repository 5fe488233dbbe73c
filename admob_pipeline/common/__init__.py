"""What every other folder may use: the config, errors, periods, money, files and safe printing."""
