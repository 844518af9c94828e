"""The dashboard's pages: thin Streamlit scripts over `core`."""
