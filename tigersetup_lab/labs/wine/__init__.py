"""The embedded lab: throwaway Wine machines in a bubblewrap sandbox. Linux only."""
