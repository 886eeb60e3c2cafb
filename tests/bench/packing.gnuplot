# For scripts/bench: each policy's allocation less that of fgd, from `weir_bench_packing published`.
set terminal svg size 800,340 font "sans-serif,13" background "white"
set title "GPU allocation against FGD on Alibaba's 2023 trace (simulated)"
set ylabel "Percentage points"
set style data histograms
set style fill solid noborder
set boxwidth 0.9
set xrange [-0.5:5.5]
set border 2
set tics nomirror
set xtics scale 0
set grid ytics
set xzeroaxis linetype -1
set key top left reverse Left
plot ARG1 using ($2 - $3):xtic(1) title "packing" linecolor "#0072b2", \
  "" using ($4 - $3) title "water-filling" linecolor "#e69f00", \
  "" using ($5 - $3) title "best-fit" linecolor "#999999"
