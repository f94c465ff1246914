import os

# SciPy reads this when it is imported. Without it, scikit-learn skips one of its checks.
os.environ["SCIPY_ARRAY_API"] = "1"
