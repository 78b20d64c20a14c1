//! Maps and pictures, through the server and the command line.
