"""The methods of Csuvik, Kicsi and Vidács: doc2vec over three representations, and LSI."""
