// Lays the finished picture into the window, pixel for pixel.

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u));
    return Corner(vec4f((2.0 * uv - 1.0) * vec2f(1.0, -1.0), 0.0, 1.0), uv);
}

@fragment
fn pixel(corner: Corner) -> @location(0) vec4f {
    return textureLoad(picture, vec2u(corner.uv * vec2f(textureDimensions(picture))), 0);
}
