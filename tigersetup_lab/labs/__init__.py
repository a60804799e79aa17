"""Labs provide Windows machines. `contract` says what each must do."""
