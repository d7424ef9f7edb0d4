//! The arithmetic of a transformer, on slices.

/// A view of a slice as a matrix, with the distances between its rows and between its columns.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    rows: usize,
    columns: usize,
    row_step: usize,
    column_step: usize,
}

impl Shape {
    pub(crate) fn new(rows: usize, columns: usize, row_step: usize) -> Self {
        Self {
            rows,
            columns,
            row_step,
            column_step: 1,
        }
    }

    pub(crate) fn transposed(self) -> Self {
        Self {
            rows: self.columns,
            columns: self.rows,
            row_step: self.column_step,
            column_step: self.row_step,
        }
    }

    fn fits(self, values: &[f32]) -> bool {
        self.rows > 0
            && self.columns > 0
            && (self.rows - 1) * self.row_step + (self.columns - 1) * self.column_step < values.len()
    }
}

/// `out += scale × left × right`.
#[expect(unsafe_code, reason = "gemm takes raw pointers")]
pub(crate) fn multiply_add(out: (&mut [f32], Shape), scale: f32, left: (&[f32], Shape), right: (&[f32], Shape)) {
    let ((out, o), (left, l), (right, r)) = (out, left, right);
    assert!(
        o.fits(out) && l.fits(left) && r.fits(right) && (l.rows, l.columns, r.columns) == (o.rows, r.rows, o.columns)
    );
    // SAFETY: the assertion keeps every access inside its slice, and `out` is borrowed exclusively.
    unsafe {
        gemm::gemm(
            o.rows,
            o.columns,
            l.columns,
            out.as_mut_ptr(),
            o.column_step as isize,
            o.row_step as isize,
            true,
            left.as_ptr(),
            l.column_step as isize,
            l.row_step as isize,
            right.as_ptr(),
            r.column_step as isize,
            r.row_step as isize,
            1.0,
            scale,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

pub(crate) fn softmax(row: &mut [f32]) {
    let top = row.iter().copied().fold(f32::MIN, f32::max);
    row.iter_mut().for_each(|value| *value = (*value - top).exp());
    let scale = row.iter().sum::<f32>().recip();
    row.iter_mut().for_each(|value| *value *= scale);
}

/// With `erf` from Abramowitz and Stegun's 7.1.28, which needs no `exp` and so vectorises.
pub(crate) fn gelu(x: f32) -> f32 {
    const SERIES: [f32; 6] = [
        4.30638e-5,
        2.765672e-4,
        1.520143e-4,
        9.270527e-3,
        4.228201e-2,
        7.052308e-2,
    ];
    let z = (x.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
    let base = SERIES.iter().fold(0.0, |sum, coefficient| (sum + coefficient) * z) + 1.0;
    let erf = 1.0 - (0..4).fold(base, |power, _| power * power).recip();
    0.5 * (x + x.abs() * erf)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_matches_its_definition() {
        for (x, expected) in [
            (-30.0, 0.0),
            (-1.0, -0.158_655_25),
            (0.0, 0.0),
            (0.5, 0.345_731_23),
            (2.0, 1.954_499_7),
        ] {
            assert!((gelu(x) - expected).abs() < 1e-5, "{x}");
        }
    }

    #[test]
    fn a_product_respects_steps_and_adds() {
        let mut out = [1.0, 1.0];
        let right = Shape::new(2, 2, 3).transposed();
        multiply_add(
            (&mut out, Shape::new(1, 2, 2)),
            2.0,
            (&[1.0, 2.0], Shape::new(1, 2, 2)),
            (&[3.0, 4.0, 0.0, 5.0, 6.0], right),
        );
        assert_eq!(out, [23.0, 35.0]);
    }
}
