"""What a step about matrices may mean or rest on: their structures, their equations and the layout of derivatives."""
