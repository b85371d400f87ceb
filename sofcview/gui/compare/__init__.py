"""Compare: does the prediction look and measure like the real thing?"""
