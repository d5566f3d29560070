// The page as it was written, before any script changed it. A saved plan goes into a copy of this.

const originalPage = document.documentElement.cloneNode(true);
