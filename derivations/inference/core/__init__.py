"""What every method uses: the problem, the board, the likelihood and the worked example."""
