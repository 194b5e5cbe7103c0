"""What a marker needs: the steps that carry marks, and the wrong answers to expect."""
