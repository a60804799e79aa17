"""TigerSetup's installers, whose builder says what they hold and whose engine answers in JSON."""
