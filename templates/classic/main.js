// Entry point of the script in flamegraph.pl's SVG. A page may contain several of these SVGs
// inline, so every look-up and listener is scoped to the one that contains this script.

import { ClassicViewer } from "./viewer.js";

const root = document.currentScript?.closest("svg");
if (root) new ClassicViewer(root);
