name: digits # scikit-learn's digits: pixels, row and column sums, and the Fourier spectrum
