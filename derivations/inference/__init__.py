"""The methods of inference. Each writes its steps on a board, where the judge sees every one."""
