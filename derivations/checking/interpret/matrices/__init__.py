"""What a step about vectors and matrices may mean: their structures, derivatives and moments."""
