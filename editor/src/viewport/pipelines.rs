//! The graphics card's side of the viewport: pipelines, and the textures that they draw to.

use eframe::wgpu::{self, TextureFormat, util::DeviceExt};

use super::primitives::{Capsule, Corner, Globals, Plane};

/// The width and height of the shadow map, in texels.
pub const SHADOW_SIZE: u32 = 2048;

const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Pipelines {
    pub capsules: wgpu::RenderPipeline,
    pub shadows: wgpu::RenderPipeline,
    pub planes: wgpu::RenderPipeline,
    pub panes: wgpu::RenderPipeline,
    pub sheets: wgpu::RenderPipeline,
    pub sheet_shadows: wgpu::RenderPipeline,
    pub blit: wgpu::RenderPipeline,
    globals: wgpu::BindGroupLayout,
    pub shadow_map: wgpu::TextureView,
    pub shadow_group: wgpu::BindGroup,
}

/// The viewport's own picture, which has a depth buffer where the window has none.
pub struct Target {
    pub size: [u32; 2],
    pub colour: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub group: wgpu::BindGroup,
}

fn texture(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&wgpu::TextureViewDescriptor::default())
}

fn group_layout(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    types: &[wgpu::BindingType],
) -> wgpu::BindGroupLayout {
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries = Vec::from_iter((0..).zip(types).map(entry));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

fn group(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: Vec<wgpu::BindingResource<'_>>,
) -> wgpu::BindGroup {
    let entries = Vec::from_iter(
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
    );
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// What tells one pipeline from another.
#[derive(Clone)]
struct Recipe<'a> {
    module: &'a wgpu::ShaderModule,
    /// The vertex and fragment functions.
    entries: [&'a str; 2],
    groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    /// With one for each instance, or none, it draws quads. With one for each vertex, triangles.
    vertices: Option<wgpu::VertexBufferLayout<'a>>,
    colour: Option<TextureFormat>,
    /// Whether it writes depth, if it tests it.
    writes_depth: Option<bool>,
}

impl Recipe<'_> {
    fn build(self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        let Self { module, entries: [vertex, fragment], groups, vertices, colour, writes_depth } =
            self;
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: groups,
            immediate_size: 0,
        };
        let topology = match vertices.as_ref().map(|vertices| vertices.step_mode) {
            Some(wgpu::VertexStepMode::Vertex) => wgpu::PrimitiveTopology::TriangleList,
            _ => wgpu::PrimitiveTopology::TriangleStrip,
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let target = |format| {
            Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })
        };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: vertices.map(Some).as_slice(),
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: colour.map(target).as_slice(),
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: writes_depth.map(|writes| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(writes),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

fn vertices<T>(
    step_mode: wgpu::VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

impl Pipelines {
    /// `window` is the format of the window's own pixels.
    pub fn new(device: &wgpu::Device, window: TextureFormat) -> Self {
        use wgpu::VertexStepMode::{Instance, Vertex};
        use wgpu::{BindingType, ShaderStages, TextureSampleType, vertex_attr_array};

        let sampled = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let globals = group_layout(device, ShaderStages::VERTEX_FRAGMENT, &[uniform]);
        let shadow = group_layout(
            device,
            ShaderStages::FRAGMENT,
            &[sampled(TextureSampleType::Depth), comparison],
        );
        let picture = group_layout(
            device,
            ShaderStages::FRAGMENT,
            &[sampled(TextureSampleType::Float { filterable: false })],
        );

        let capsule =
            vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Unorm8x4, 3 => Uint32];
        let plane =
            vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Unorm8x4];
        let corner = vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4];
        let capsules = Recipe {
            module: &device.create_shader_module(wgpu::include_wgsl!("primitives.wgsl")),
            entries: ["capsule_quad", "capsule"],
            groups: &[Some(&globals), Some(&shadow)],
            vertices: vertices::<Capsule>(Instance, &capsule),
            colour: Some(COLOUR),
            writes_depth: Some(true),
        };
        let shadows = Recipe {
            entries: ["capsule_quad", "capsule_shadow"],
            groups: &[Some(&globals)],
            colour: None,
            ..capsules.clone()
        };
        let planes = Recipe {
            entries: ["plane_cover", "plane"],
            vertices: vertices::<Plane>(Instance, &plane),
            ..capsules.clone()
        };
        let sheets = Recipe {
            entries: ["face_corner", "face"],
            vertices: vertices::<Corner>(Vertex, &corner),
            ..capsules.clone()
        };
        let panes = Recipe { writes_depth: Some(false), ..sheets.clone() };
        let sheet_shadows = Recipe {
            entries: ["face_corner", "face_shadow"],
            vertices: sheets.vertices.clone(),
            ..shadows.clone()
        };
        let blit = Recipe {
            module: &device.create_shader_module(wgpu::include_wgsl!("blit.wgsl")),
            entries: ["corner", "pixel"],
            groups: &[Some(&picture)],
            vertices: None,
            colour: Some(window),
            writes_depth: None,
        };
        let [capsules, shadows, planes, panes, sheets, sheet_shadows, blit] =
            [capsules, shadows, planes, panes, sheets, sheet_shadows, blit]
                .map(|recipe| recipe.build(device));

        let shadow_map = texture(device, [SHADOW_SIZE; 2], DEPTH);
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let resources = vec![
            wgpu::BindingResource::TextureView(&shadow_map),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        let shadow_group = group(device, &shadow, resources);
        Self {
            capsules,
            shadows,
            planes,
            panes,
            sheets,
            sheet_shadows,
            blit,
            globals,
            shadow_map,
            shadow_group,
        }
    }

    pub fn target(&self, device: &wgpu::Device, size: [u32; 2]) -> Target {
        let [colour, depth] = [COLOUR, DEPTH].map(|format| texture(device, size, format));
        let group = group(
            device,
            &self.blit.get_bind_group_layout(0),
            vec![wgpu::BindingResource::TextureView(&colour)],
        );
        Target { size, colour, depth, group }
    }

    pub fn globals(&self, device: &wgpu::Device, globals: Globals) -> wgpu::BindGroup {
        let (contents, usage) = (bytemuck::bytes_of(&globals), wgpu::BufferUsages::UNIFORM);
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        });
        group(device, &self.globals, vec![buffer.as_entire_binding()])
    }
}
