/* Numbers the patches of a periodic grid along a Hilbert curve, through one square or two. */
#ifndef PIC_CURVE_H
#define PIC_CURVE_H

struct place {
    int column, row;
};

struct curve {
    int columns, rows;
};

/* `patches` is a power of two. */
struct curve curve_of(int patches);

struct place curve_place(struct curve curve, int index);

/* The place may lie one patch outside the grid. */
int curve_index(struct curve curve, struct place place);

#endif
