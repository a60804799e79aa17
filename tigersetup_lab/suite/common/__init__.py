"""Steps and checks that several families of TigerSetup's rows share."""
